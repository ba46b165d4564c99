import sys

from drone_sim.cli.main import main

sys.exit(main())
