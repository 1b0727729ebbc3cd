"""Which tests cover which settings, so that a setting without a test is noticed."""

from collections import defaultdict

TESTS = defaultdict(set)  # the names of the tests for each (effect, setting)


def covers(effect, *settings):
    """Declare the settings whose working a test shows. A choice is written as in a step: "sex=female"."""

    def register(test):
        for setting in settings:
            TESTS[effect, setting].add(test.__name__)
        return test

    return register
