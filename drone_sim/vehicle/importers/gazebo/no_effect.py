"""The one list of what may stay unread in Gazebo's files without a warning.

An entry is the end of a path, and covers all that is in that element. `@` marks an attribute,
`{a,b}` is either, and `*` is any part of a name. With `=`, it holds only for that value.
"""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator

_ALWAYS = """
    # Names, and our own element, whose reader refuses what it doesn't know
    @name sdf/@version gazebo/@reference plugin:*/@filename drone_sim
    # Gazebo's window, its lighting beyond the sun and the fog, and how surfaces shine
    world/{gui,scene,audio} light sensor/visualize visual/{cast_shadows,meta}
    visual/material/{ambient,specular,shininess,render_order,double_sided,shader/@type}
    material/pbr/{metal,specular}/{metalness*,roughness*,specular_map,glossiness*,environment_map}
    shader/normal_map=default
    # Gazebo's solvers. Here a vehicle is one rigid body in the wind, and contact is hard.
    world/physics/{@type,@default,ode,bullet,dart,simbody,max_*,real_time_*} joint/physics
    mesh/{@optimization,convex_decomposition} heightmap/{sampling,use_terrain_paging}
    collision/surface/contact/{ode,bullet} collision/max_contacts
    {model,link}/{self_collide,enable_wind,allow_auto_disable,must_be_base_link}
    gazebo/{kp,kd,minDepth,maxVel,maxContacts,selfCollide,self_collide,provideFeedback}
    gazebo/{implicitSpringDamper,disableFixedJointLumping,preserveFixedJoint}
    # A joint stands still, or follows its servo or its motor whatever the load
    axis/limit/{effort,stiffness,dissipation} axis/dynamics/{damping,spring_reference}
    plugin:*motor*/{rotorVelocitySlowdownSim,joint_control_pid} {plugin:*,control}/i_min
    # How Gazebo passes messages on, and its systems that every simulation needs
    sensor/{always_on,topic,*frame_id} camera/{*_topic,optical_frame_id}
    {plugin:*,control}/{*opic,topic_name,*amespace}
    plugin:*/{fdm_*,listen_*,connectionTimeoutMaxCount,lock_step,no_time_sync}
    plugin:*/{have_32_channels,imuName,gazeboXYZToNED}
    plugin:*-{physics,user-commands,scene-broadcaster,sensors,contact,imu,air-*}-system*
    plugin:*-{navsat,magnetometer,altimeter,log,*-publisher,apply-joint-force,forcetorque}-system*
    # What Gazebo doesn't use either
    axis/use_parent_model_frame range/resolution control_surface/index
    control/controlVelocitySlowdownSim
    plugin:*dvanced*/{a0,cda,CLa_stall,CDa_stall} plugin:*advanced*system*/ref_pt
    # Values that change nothing, which Gazebo's tools write out in full
    model/static=0 link/{kinematic=0,gravity=1} link/velocity_decay/{linear,angular}=0
    visual/transparency=0 {collision,visual}/laser_retro=0 axis/dynamics/{friction,spring_*}=0
    collision/surface/bounce/{restitution_coefficient=0,threshold}
    surface/friction/ode/{slip1=0,slip2=0,fdir1=0} surface/friction/torsional/ode/slip=0
    surface/friction/torsional/{coefficient,use_patch_radius,patch_radius=0,surface_radius=0}
    noise/{mean,stddev,bias_*,dynamic_bias_*,precision}=0 camera/distortion/{k*=0,p*=0,center}
    plugin:*/{cma,cma_stall,initial_position}=0 plugin:*/modelXYZToAirplane*=half_roll
    control/rotorVelocitySlowdownSim=1
"""
# Nothing in a world moves by itself.
_IN_SCENERY = """
    link/{inertial,gravity,kinematic,velocity_decay,velocity,acceleration,wrench}
    {model,world}/joint collision/density state/{@world_name,*_time,iterations}
"""
_VALUES = {'0': re.compile(r'false|[-+0.\s]*', re.IGNORECASE),
           '1': re.compile(r'true|1(\.0*)?', re.IGNORECASE),
           'default': re.compile('(__default__)?'),
           'half_roll': re.compile(r'(0\s+){3}(180|3\.14\d*)(\s+0){2}')}


def has_no_effect(path: str, text: str, is_scenery: bool, has_children: bool = False) -> bool:
    backwards = _backwards(path)
    return any(not value or (not has_children and _VALUES[value].fullmatch(text))
               for value, pattern in _patterns(is_scenery).items() if pattern.match(backwards))


def leads_to_no_effect(path: str) -> bool:
    """Whether this is the beginning of an entry, so that what is in it decides."""
    return bool(_beginnings().match(_backwards(path)))


@functools.cache
def _patterns(is_scenery: bool) -> dict[str, re.Pattern[str]]:
    """By the value for which they hold."""
    entries = list(_entries(_ALWAYS + _IN_SCENERY if is_scenery else _ALWAYS))
    return {value: _any_of(path for path, needed in entries if needed == value)
            for value in ('', *_VALUES)}


@functools.cache
def _beginnings() -> re.Pattern[str]:
    paths = [path.split('/') for path, _ in _entries(_ALWAYS)]
    return _any_of('/'.join(steps[:count]) for steps in paths for count in range(2, len(steps)))


def _entries(text: str) -> Iterator[tuple[str, str]]:
    """Each path, and the value for which it holds."""
    for word in re.sub('#.*', '', text).split():
        choices = [part.split(',') for part in re.split('[{}]', word)]
        for parts in itertools.product(*choices):
            path, _, value = ''.join(parts).partition('=')
            yield path, value


def _any_of(paths: Iterable[str]) -> re.Pattern[str]:
    return re.compile('|'.join(re.escape(_backwards(path)).replace(r'\*', '[^/]*')
                               for path in sorted(set(paths))))


def _backwards(path: str) -> str:
    """The last step first, so that a pattern is tried in one place only."""
    return '/'.join(reversed(path.split('/'))) + '/'
