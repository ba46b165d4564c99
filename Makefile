# With a ROS 2 distribution sourced, its packages are used. Otherwise ROS 2 comes as wheels.
PYTHON ?= python3

ifeq ($(ROS_VERSION),1)
$(error ROS 1 is sourced; use a shell with ROS 2, or with no ROS)
endif

ifdef ROS_DISTRO
VENV := .venv-$(ROS_DISTRO)
VENV_FLAGS := --system-site-packages
EXTRA := plot
# The distribution's messages are built against its own numpy.
PINS := $(shell $(PYTHON) -c "import numpy; print('\"numpy<2\"' * (numpy.__version__ < '2'))" 2>/dev/null)
else
VENV := .venv
EXTRA := ros
endif

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --progress-bar off $(PINS)

.PHONY: demo setup test soak benchmark

demo: setup
	$(BIN)/drone-sim demo

setup: $(VENV)/.ready

test: $(VENV)/.ready-to-test
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal

soak: $(VENV)/.ready-to-test
	DRONE_SIM_SOAK=1 $(BIN)/python -m pytest --verbose test/sturdiness test/ros/test_sturdiness.py

# The peers need Python 3.12, and a numpy of their own choice.
benchmark: setup
	test -d .venv-benchmark || $(or $(PEER_PYTHON),python3.12) -m venv .venv-benchmark
	.venv-benchmark/bin/python -m pip install --quiet -r benchmark/requirements.txt -e .
	.venv-benchmark/bin/python benchmark/kernel.py
	.venv-benchmark/bin/python benchmark/scaling.py
	.venv-benchmark/bin/python benchmark/scenario.py
	$(BIN)/python benchmark/node.py

$(VENV)/.ready: setup.py
	$(PYTHON) -m venv $(VENV_FLAGS) $(VENV)
	@echo 'Installing into $(VENV); it takes a minute or two.'
	$(INSTALL) --quiet -e '.[$(EXTRA)]'
	$(BIN)/drone-sim setup-ros
	touch $@

$(VENV)/.ready-to-test: $(VENV)/.ready
	$(INSTALL) --quiet -e '.[$(EXTRA),test]'
	touch $@
