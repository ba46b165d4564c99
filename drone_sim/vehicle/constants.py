"""Whole-vehicle constants. The attribute b of <a> under <drone_sim> is the property a.b."""

from drone_sim.quantity import NOT_NEGATIVE, POSITIVE, XYZ, Quantity

VEHICLE_CONSTANTS = (
    Quantity('drag.linear', 'N/(m/s)', 'Drag over airspeed, per body axis', NOT_NEGATIVE, XYZ),
    Quantity('drag.quadratic', 'N/(m/s)²', 'Drag over airspeed squared, per body axis',
             NOT_NEGATIVE, XYZ),
    Quantity('contact.stiffness', 'N/m', 'Stiffness of each contact point', POSITIVE),
    Quantity('contact.damping', 'N/(m/s)', 'Damping of each contact point', NOT_NEGATIVE),
    Quantity('contact.friction', '1', 'Coulomb friction on the ground', NOT_NEGATIVE),
)
