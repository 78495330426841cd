"""`python -m surefoot.browser` prints the browser that Surefoot would start, and fetches one if there is none."""

import sys

from surefoot.browser.discovery import browser_to_start
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings

if __name__ == "__main__":
    try:
        print(browser_to_start(Settings.load().browser))
    except Invalid as error:
        sys.exit(str(error))
