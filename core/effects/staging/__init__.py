"""The effects that stage a performance. Each only sets a goal, which the runner meets, now and after later steps."""
