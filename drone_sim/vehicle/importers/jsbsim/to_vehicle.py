"""From a JSBSim aircraft to our URDF."""

from xml.etree import ElementTree

from drone_sim.vehicle.importers.jsbsim.aircraft import Aircraft
from drone_sim.vehicle.importers.jsbsim.airframe.aerodynamics import add_aerodynamics
from drone_sim.vehicle.importers.jsbsim.airframe.gear import add_gear
from drone_sim.vehicle.importers.jsbsim.airframe.loads import add_external_reactions
from drone_sim.vehicle.importers.jsbsim.airframe.mass import add_mass
from drone_sim.vehicle.importers.jsbsim.airframe.metrics import read_metrics
from drone_sim.vehicle.importers.jsbsim.airframe.picture import add_picture
from drone_sim.vehicle.importers.jsbsim.control.channels import CONTROL_TAGS, add_control_system
from drone_sim.vehicle.importers.jsbsim.control.surfaces import add_surfaces
from drone_sim.vehicle.importers.jsbsim.propulsion.engines import add_engines
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.unread import warn_of_lost_writes, warn_of_unread
from drone_sim.vehicle.importers.jsbsim.translating.builtin import first_value
from drone_sim.vehicle.importers.jsbsim.translating.formulas import canonical
from drone_sim.vehicle.importers.jsbsim.translating.functions import Functions
from drone_sim.vehicle.importers.jsbsim.translating.linking import write_formulas
from drone_sim.vehicle.importers.writing import add
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks
from drone_sim.vehicle.xml.text import Budget

# In the order in which JSBSim loads them.
_SECTIONS = ('metrics', 'mass_balance', 'ground_reactions', 'external_reactions', 'buoyant_forces',
             'propulsion', *CONTROL_TAGS, 'aerodynamics')


def jsbsim_to_urdf(top: Element, remarks: Remarks, budget: Budget) -> Element:
    if top.xml.tag != 'fdm_config':
        raise top.error(f"<{top.xml.tag}> is JSBSim's format from before 2005, which JSBSim too "
                        'no longer reads; convert it to <fdm_config version="2.0">.')
    aircraft = Aircraft(Part(top.xml, top.place), remarks, budget)
    _refuse_unsupported(aircraft)
    sections = [section for tag in _SECTIONS for section in aircraft.sections(tag)]
    for section in sections:
        _declare(aircraft, section)
    add_mass(aircraft)
    read_metrics(aircraft)
    add_control_system(aircraft)
    for section in sections:
        if section.xml.tag not in CONTROL_TAGS:
            _add_functions(aircraft, section)
    add_aerodynamics(aircraft)
    add_external_reactions(aircraft)
    add_engines(aircraft)
    add_surfaces(aircraft)
    add_gear(aircraft)
    add_picture(aircraft)
    add(aircraft.entries, 'atmosphere', follows_height='true')
    warn_of_lost_writes(aircraft, kept=write_formulas(aircraft))
    if connections := aircraft.top.all('input', 'output'):
        remarks.notes.append('Its <input> and <output> elements open no socket and write no file.')
        for connection in connections:
            connection.skip()
    warn_of_unread(aircraft)
    aircraft.robot.append(aircraft.entries)
    ElementTree.indent(aircraft.robot)
    return Element(aircraft.robot, top.place)


def _refuse_unsupported(aircraft: Aircraft) -> None:
    gas = aircraft.section('buoyant_forces')
    if cell := gas and gas.one('gas_cell'):
        raise cell.error("gas cells are not supported, and it can't fly without them; describe it "
                         'in a URDF, with a <buoyancy> element.')
    if child := aircraft.top.one('child'):
        raise child.error('aircraft that carry others are not supported; remove it, and add its '
                          'weight as a <pointmass>.')


def _declare(aircraft: Aircraft, section: Part) -> None:
    """Its properties and templates. Only a section that names a file overrides a value."""
    formulas = aircraft.formulas
    overriding = set(section.xml) if section.included else set()
    for part in sorted(section.all('property'), key=lambda part: part.xml in overriding):
        path, value = canonical(part.content), part.number_in(part.attribute('value', '0'))
        is_new = formulas.read(path) not in formulas.declared and first_value(path) is None
        if part.xml in overriding:
            formulas.overrides[path] = value
        if is_new or part.xml in overriding:
            formulas.declare(path, value)
    for function in section.all('function'):
        if function.choice('type', ('pre', 'post', 'template')) == 'template':
            formulas.templates[function.attribute('name')] = function
            function.skip()


def _add_functions(aircraft: Aircraft, section: Part) -> None:
    for function in section.all('function'):
        if function.attribute('type') != 'template':
            Functions(aircraft.formulas).translate(function)
