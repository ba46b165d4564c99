"""An aircraft while it is converted: its files, and the URDF that it is becoming."""

from pathlib import Path

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.importers.jsbsim.reading.files import Files
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.translating.formulas import Formulas
from drone_sim.vehicle.importers.writing import add, new, new_entries
from drone_sim.vehicle.xml.remarks import Remarks
from drone_sim.vehicle.xml.text import Budget

BODY = 'base_link'
# Our axes point forward, left and up. Each of these turns a vector into ours, and back.
FROM_STRUCTURAL = np.array([-1.0, -1.0, 1.0])  # aft, right and up
FROM_BODY = np.array([1.0, -1.0, -1.0])  # forward, right and down


class Aircraft:
    def __init__(self, top: Part, remarks: Remarks, budget: Budget) -> None:
        self.top, self.remarks = top, remarks
        self.files, self.formulas = Files(top, budget), Formulas()
        self.robot = new('robot', name=top.attribute('name', Path(top.place).stem))
        self.body = add(self.robot, 'link', name=BODY)
        self.entries = new_entries()  # our <drone_sim>
        self.origin = np.zeros(3)  # the loaded centre of mass, in the structural frame, in m
        self.mass = 0.0
        self.metrics: dict[str, float] = {}  # in SI, by JSBSim's tags
        self.aero_point = np.zeros(3)  # where the aerodynamic forces act
        self.aero_reads: set[str] = set()  # the properties that <aerodynamics> names
        # For each property that the control system writes, the components that may do so last.
        self.writers: dict[str, list[Part]] = {}
        self._sections: dict[str, list[Part]] = {}

    def sections(self, tag: str) -> list[Part]:
        """Each with the file that it names. JSBSim reads only the first, except of systems."""
        if tag not in self._sections:
            found = self.top.all(tag) if tag == 'system' else [self.top.one(tag)]
            self._sections[tag] = [self.files.with_included(part) for part in found if part]
        return self._sections[tag]

    def section(self, tag: str) -> Part | None:
        return next(iter(self.sections(tag)), None)

    def required(self, tag: str) -> Part:
        return self.section(tag) or self.top.required(tag)

    def position(self, location: Part) -> Array:
        """A <location>, in our body frame."""
        return self.in_body(location.triplet('IN'))

    def in_body(self, structural: Array) -> Array:
        return np.asarray((structural - self.origin) * FROM_STRUCTURAL + 0.0)
