"""A web page that plays each result beside its source, the worst first."""
