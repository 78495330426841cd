"""`python -m surefoot.cli`, for when the scripts folder is not on the PATH."""

from surefoot.cli import main

main()
