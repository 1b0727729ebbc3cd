"""From viewers' files to tables and plots."""
