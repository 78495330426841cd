"""One file for each command, whose function returns the exit code.

A command imports heavy modules only when it is called, so that its help comes at once.
"""
