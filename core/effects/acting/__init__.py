"""The one model of a style, which moods, saved styles, the child and the elder are all made of."""
