# `make docs` builds the manual as a site. The pages are written to be read on a git host too.
site_name: drone_sim
site_dir: build/site
use_directory_urls: false  # so that it opens from a folder, with no server
hooks: [tools/site_hooks.py]

strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # It would come from the internet.
  navigation_depth: 2
extra_css: [site.css]
markdown_extensions:
  - codehilite: {guess_lang: false, noclasses: true}
  - toc: {permalink: '#'}

nav:
  - Home: index.md
  - installing.md
  - Tutorials:
      - tutorials/first_flight.md
      - tutorials/your_drone.md
      - tutorials/your_controller.md
      - tutorials/your_package.md
      - tutorials/autopilot.md
      - tutorials/your_model.md
  - Vehicles:
      - description.md
      - propellers.md
      - moving_parts.md
      - wings.md
      - wheels.md
      - formulas.md
      - inertia.md
      - importing.md
      - jsbsim.md
      - fitting.md
      - logs.md
  - Flying:
      - ros.md
      - spawning.md
      - control.md
      - watching.md
      - worlds.md
      - earth.md
  - Autopilots:
      - autopilots.md
      - airframes.md
      - autopilot-sensors.md
      - companion.md
      - ardupilot-suite.md
  - Cameras and lidars:
      - perception.md
      - lenses.md
      - textures.md
      - textures_from_files.md
  - Testing and learning:
      - scenarios.md
      - sweeps.md
      - python.md
      - pybullet.md
      - learning.md
      - export.md
      - own-models.md
      - kernel-language.md
      - plugins.md
  - Reference:
      - reference/commands.md
      - reference/topics.md
      - reference/properties.md
      - reference/python.md
      - equations.md
      - glossary.md
      - troubleshooting.md
  - The project:
      - validation.md
      - cross-checks.md
      - benchmarks.md
      - architecture.md
      - development.md
