"""Choosing what an SDF file stands for, when it may hold a world of several models."""

from pathlib import Path
from xml.etree import ElementTree

from drone_sim.vehicle.importers.reading import is_true
from drone_sim.vehicle.importers.sdf.model_files import find_model
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.expand import read_included
from drone_sim.vehicle.xml.remarks import Remarks, listing
from drone_sim.vehicle.xml.text import Budget


def _models_in(sdf: Element) -> list[Element]:
    """Of several worlds, Gazebo runs the first."""
    return [model for path in ('model', 'world[1]/model', 'include', 'world[1]/include')
            for model in sdf.children(path)]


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
    written_here = [model for model in chosen or models if model.xml.tag == 'model']
    chosen = chosen if len(chosen) == 1 else written_here
    if len(chosen) != 1:
        raise sdf.error(f'it holds {len(models)} models, and which is the vehicle is not clear; '
                        "name the vehicle's own model.sdf.")
    others = [model for model in models if model is not chosen[0]]
    for model in others:
        model.skip()
    if others:
        remarks.warnings.append(f'The vehicle is "{_label(chosen[0])}", and the rest of the world '
                                f'is left out: {listing(map(_label, others))}.')
    if chosen[0].xml.tag == 'model':
        return chosen[0]
    chosen[0].xml.set('merge', 'true')
    return _holding(chosen, 'model', _label(chosen[0]) or 'model', sdf.place)


def scenery_in(sdf: Element) -> Element:
    """The file's only model, or else all of them, each where it is in the world."""
    models = _models_in(sdf)
    if len(models) == 1 and sdf.xml.find('model') is not None:
        return models[0]
    parts = [*sdf.children('world[1]/frame'), *models,
             *sdf.children('world[1]/state/insertions/model'), *sdf.children('world[1]/joint')]
    return _holding(parts, 'world', 'world', sdf.place)
