"""Choosing what an SDF file stands for, when it may hold a world of several models."""

import re
from pathlib import Path
from xml.etree import ElementTree

from drone_sim.vehicle.element import Element
from drone_sim.vehicle.expand import read_included
from drone_sim.vehicle.importers.sdf_files import find_model
from drone_sim.vehicle.importers.sdf_model import is_true
from drone_sim.vehicle.importers.sdf_state import inserted_models
from drone_sim.vehicle.remarks import Remarks, listing
from drone_sim.vehicle.xml_text import Budget

# Gazebo's own ground and light, which nearly every world includes.
_STOCK = re.compile(r'(^model:/|/models)/(ground[_ ]plane|ground%20plane|sun)/?$', re.IGNORECASE)
_GROUND = ('<model><static>true</static><link name="link"><collision name="collision"><geometry>'
           '<plane/></geometry></collision></link></model>')


def _models_in(sdf: Element) -> list[Element]:
    return [each for path in ('model', 'world/model', 'include', 'world/include')
            for each in sdf.children(path)]


def _holding(parts: list[Element], tag: str, name: str, place: str) -> Element:
    model = ElementTree.Element(tag, name=name)
    model.extend(part.xml for part in parts)
    return Element(model, place)


def _label(model: Element) -> str:
    given = model.fields()
    return model.xml.get('name') or given.xml.get('name') or (
        given.xml.get('uri', '').rstrip('/').rpartition('/')[2])


def vehicle_in(sdf: Element, remarks: Remarks, budget: Budget) -> Element:
    """The file's only model; or of a world, the only one that can move."""
    def can_move(model: Element) -> bool:
        static = model.xml.findtext('static')
        if model.xml.tag == 'include' and static is None:
            path = find_model(model.fields().text('uri'), Path(sdf.place), budget)
            inner = read_included(path, budget) if path else None
            if inner is None or inner.find('light') is not None:
                return False
            static = inner.findtext('model/static')
        return not is_true(static)

    models = _models_in(sdf)
    chosen = models if len(models) == 1 else list(filter(can_move, models))
    written_here = [each for each in chosen or models if each.xml.tag == 'model']
    chosen = chosen if len(chosen) == 1 else written_here
    if len(chosen) != 1:
        raise sdf.error(f'it holds {len(models)} models, and which is the vehicle is not clear; '
                        "name the vehicle's own model.sdf.")
    for each in models:
        if each is not chosen[0]:
            each.skip()
    if others := [_label(each) for each in models if each is not chosen[0]]:
        remarks.warnings.append(f'The vehicle is "{_label(chosen[0])}", and the rest of the world '
                                f'is left out: {listing(others)}.')
    if chosen[0].xml.tag == 'model':
        return chosen[0]
    chosen[0].xml.set('merge', 'true')
    return _holding(chosen, 'model', _label(chosen[0]) or 'model', sdf.place)


def scenery_in(sdf: Element) -> Element:
    """The file's only model, or else all of them, each where it is in the world."""
    models = _models_in(sdf)
    if len(models) == 1 and sdf.xml.find('model') is not None:
        return models[0]
    kept = [own for each in models for own in _without_stock(each)]
    parts = [*sdf.children('world/frame'), *kept, *inserted_models(sdf)]
    return _holding(parts, 'world', 'world', sdf.place)


def _without_stock(model: Element) -> list[Element]:
    stock = model.xml.tag == 'include' and _STOCK.search(model.xml.findtext('uri', '').strip())
    if not stock:
        return [model]
    model.skip()
    if stock[2].lower() == 'sun':
        return []
    ground = ElementTree.fromstring(_GROUND)
    ground.set('name', model.xml.findtext('name', '').strip() or 'ground_plane')
    ground.extend(model.xml.iterfind('pose'))
    return [Element(ground, model.place)]
