"""Refit the built-in model: `python -m askdx.rebuild DDXPLUS_FOLDER`."""

import sys
from dataclasses import replace

from askdx.api import ACUTE_FILE, train

# It is fitted once for everyone, so its differential head may take minutes instead of seconds.
SETTINGS = {"head_width": 512, "head_epochs": 200}

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    model = replace(train(sys.argv[1], settings=SETTINGS), name="acute")
    # The words come from the language files when the model is loaded.
    model.with_catalog(replace(model.catalog, wording={})).save(ACUTE_FILE)
