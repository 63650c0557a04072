#!/usr/bin/env python
"""The same as the `sensesurvey` command."""

from sensesurvey.cli import main

if __name__ == "__main__":
    main()
