import pytest

import askdx
from askdx.consult.parsing import ComplaintParser
from askdx.data.acute import in_plain_words


@pytest.fixture(scope="session")
def acute():
    return in_plain_words(askdx.load().catalog)


@pytest.fixture(scope="session")
def parsers(acute):
    return {language: ComplaintParser(acute, language) for language in acute.wording}


@pytest.fixture(scope="session")
def parse(parsers):
    return lambda text, language="en": parsers[language].parse(text)
