"""What a skeleton is as a body: its roles, measurements and standard pose."""
