# Each target sets up what it needs in $(VENV).
VENV ?= .venv
# The Blender to use, as a pip requirement. Empty is 4.5 LTS on Python 3.11 and the newest on 3.13.
BPY ?=
PYTHON ?=
TESTS ?= tests
# How many processes share the tests. 0 runs them in this one, as a debugger needs.
JOBS ?= auto
RUN = $(VENV)/bin/python
PSYCHOPY_NEEDS = astunparse esprima i18next json_tricks packaging pandas==3.1.* pyyaml scipy six

.PHONY: demo test zip docs setup readers psychopy

demo: setup
	$(VENV)/bin/motion-style demo $(if $(FILE),"$(FILE)") -o demo

test: setup
	$(RUN) -m pytest -n $(JOBS) $(TESTS)

zip: setup
	$(RUN) scripts/build_zip.py dist

docs: setup
	$(RUN) -c "from motion_style.commands import manual; print(manual.as_markdown(), end='')" > docs/effects.md

# Other programs' readers, which some tests check our files with. three.js, the glTF validator and Playwright need
# Node.js, and Playwright drives the system's `chromium`.
readers: setup
	$(VENV)/bin/pip install --quiet --disable-pip-version-check ufbx==0.0.5
	cd tests/support/node && npm install --silent --no-package-lock --no-audit --no-fund

# For the tests of a study's lists, apart because its numpy is not Blender's. Its tables need few of its dependencies.
psychopy: setup
	$(RUN) -m venv .venv-psychopy
	.venv-psychopy/bin/pip install --quiet --disable-pip-version-check $(PSYCHOPY_NEEDS)
	.venv-psychopy/bin/pip install --quiet --disable-pip-version-check --no-deps psychopy==2026.2.5

setup:
	@sh scripts/setup.sh "$(VENV)" "$(BPY)" "$(PYTHON)"
