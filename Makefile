# With a ROS 2 distribution sourced, its packages are used. Otherwise ROS 2 comes as wheels.
PYTHON ?= python3
OLDEST_PYTHON ?= python3.10

ifeq ($(ROS_VERSION),1)
$(error ROS 1 is sourced; use a shell with ROS 2, or with no ROS)
endif

ifdef ROS_DISTRO
VENV := .venv-$(ROS_DISTRO)
VENV_FLAGS := --system-site-packages
EXTRA := plot,view
# The distribution's messages are built against its own numpy.
PINS := $(shell $(PYTHON) -c "import numpy; print('\"numpy<2\"' * (numpy.__version__ < '2'))" 2>/dev/null)
else
VENV := .venv
EXTRA := ros,view
endif

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --progress-bar off $(PINS)
OLDEST_INSTALL := .venv-oldest/bin/python -m pip install --disable-pip-version-check
PACKAGING := setup.py drone_sim/extras.py

.PHONY: demo setup setup-test test test-quick test-oldest soak benchmark docs

demo: $(VENV)/.ready-for-demo
	$(BIN)/drone-sim demo

setup: $(VENV)/.ready

setup-test: $(VENV)/.ready-to-test

# The tests start hundreds of processes, in each of which idle BLAS threads would spin.
test test-quick test-oldest: export OPENBLAS_NUM_THREADS := 1

# The tests of nodes wait much, so there are three workers for two cores.
test: setup-test
	$(BIN)/ruff check .
	$(BIN)/mypy & $(BIN)/python -m pytest --numprocesses 3 --dist worksteal; \
		status=$$?; wait $$! && exit $$status

# The packages that every flight goes through, and the files that users have stored.
test-quick: setup-test
	$(BIN)/ruff check .
	$(BIN)/python -m pytest --quiet --numprocesses 2 --dist worksteal \
		test/vehicle test/kernel test/physics test/simulation test/stored

# The core on what ROS 2 Humble has, with llvmlite got as its users get it.
test-oldest: .venv-oldest/.ready
	.venv-oldest/bin/drone-sim setup
	.venv-oldest/bin/python -c 'from drone_sim.kernel.native import *; assert can_compile()'
	.venv-oldest/bin/python -c 'import mcap, pymavlink, pyulog, rosbags'
	env -u DRONE_SIM_TEST_ALL .venv-oldest/bin/python -m pytest \
		test/files test/kernel test/vehicle test/physics \
		test/control/test_flight_control.py test/scenario \
		test/world/test_rays.py test/world/test_crowd.py test/simulation/test_simulation.py \
		test/cli/test_inspection.py test/fit/stand/test_thrust.py \
		test/stored/test_logs.py::test_the_nodes_recordings \
		test/stored/test_logs.py::test_the_firmwares_logs_give_the_flight_that_they_were_written_from \
		-k 'not expressions_mean and not full_disk'

.venv-oldest/.ready: $(PACKAGING) test/oldest.txt
	$(OLDEST_PYTHON) -m venv .venv-oldest
	$(OLDEST_INSTALL) --quiet -r test/oldest.txt
	$(OLDEST_INSTALL) --quiet --no-deps -e .
	touch $@

soak: $(VENV)/.ready-to-test
	DRONE_SIM_SOAK=1 $(BIN)/python -m pytest --verbose test/sturdiness test/ros/test_sturdiness.py \
		test/simulation/test_specialising.py test/kernel/test_compiler.py

# The references are written afresh, and a link that leads nowhere fails the build.
docs: $(VENV)/.ready-for-docs
	$(BIN)/python -m tools.reference
	$(BIN)/python -m mkdocs build
	@echo 'The manual is build/site/index.html'

# The peers need Python 3.12, and a numpy of their own choice.
benchmark: setup-test
	test -d .venv-benchmark || $(or $(PEER_PYTHON),python3.12) -m venv .venv-benchmark
	.venv-benchmark/bin/python -m pip install --quiet -r benchmark/requirements.txt -e .
	for name in loop starts others aircraft_files features scaling scenario worlds cameras export; do \
		.venv-benchmark/bin/python benchmark/$$name.py || exit; done
	for name in calls gazebo node perception autopilot; do \
		$(BIN)/python benchmark/$$name.py || exit; done

$(VENV)/.ready-for-demo: $(PACKAGING)
	$(PYTHON) -m venv $(VENV_FLAGS) $(VENV)
	@echo 'Installing into $(VENV); it takes a minute or two.'
	$(INSTALL) --quiet -e '.[$(EXTRA)]'
	$(BIN)/drone-sim setup-ros --only tf2_msgs actuator_msgs
	touch $@

$(VENV)/.ready: $(VENV)/.ready-for-demo
	$(BIN)/drone-sim setup-ros
	touch $@

$(VENV)/.ready-to-test: $(VENV)/.ready
	$(INSTALL) --quiet -e '.[$(EXTRA),test]'
	touch $@

$(VENV)/.ready-for-docs: $(VENV)/.ready
	$(INSTALL) --quiet -e '.[$(EXTRA),docs]'
	touch $@
