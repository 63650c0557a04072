"""`python -m sensesurvey`, for where the command is not on the PATH."""

from sensesurvey.cli import main

if __name__ == "__main__":
    main()
