"""The message packages that have no wheel. Their fields decide the type hashes.

A semicolon ends a line of a definition. simulation_interfaces is as in its release 1.6.1.
"""


def _codes(first: int, names: str) -> str:
    """Constants that count up."""
    return ''.join(f'uint8 {name}={value};' for value, name in enumerate(names.split(), first))


_RESULT = 'Result result;'
_ABOUT = 'string description; string[] tags;'
_SOURCE = 'string uri; string resource_string;'
_SPAWN = ('string name; bool allow_renaming; {} string entity_namespace;'
          'geometry_msgs/PoseStamped initial_pose;')
_LOADING_ERRORS = 'RESOURCE_PARSE_ERROR MISSING_ASSETS UNSUPPORTED_ASSETS'
_SPAWNED = _codes(101, 'NAME_NOT_UNIQUE NAME_INVALID UNSUPPORTED_FORMAT NO_RESOURCE '
                  f'NAMESPACE_INVALID {_LOADING_ERRORS} INVALID_POSE') + (
    f'{_RESULT} string entity_name;')
_NO_WORLD = _codes(101, 'NO_WORLD_LOADED')

_SIMULATION = {
    'msg/Bounds': _codes(0, 'TYPE_EMPTY TYPE_BOX TYPE_CONVEX_HULL TYPE_SPHERE')
    + 'uint8 type; geometry_msgs/Vector3[] points',
    'msg/EntityCategory': _codes(0, 'CATEGORY_OBJECT CATEGORY_ROBOT CATEGORY_HUMAN')
    + _codes(4, 'CATEGORY_DYNAMIC_OBJECT CATEGORY_STATIC_OBJECT') + 'uint8 category',
    'msg/EntityFilters': 'string filter; EntityCategory[] categories; TagsFilter tags;'
                         'Bounds bounds',
    'msg/EntityInfo': f'EntityCategory category; {_ABOUT}',
    'msg/EntityState': 'std_msgs/Header header; geometry_msgs/Pose pose;'
                       'geometry_msgs/Twist twist; geometry_msgs/Accel acceleration',
    'msg/NamedPose': f'string name; {_ABOUT} geometry_msgs/Pose pose',
    'msg/Resource': _SOURCE,
    'msg/Result': _codes(0, 'RESULT_FEATURE_UNSUPPORTED RESULT_OK RESULT_NOT_FOUND '
                         'RESULT_INCORRECT_STATE RESULT_OPERATION_FAILED')
    + 'uint8 result; string error_message',
    'msg/SimulationState': _codes(0, 'STATE_STOPPED STATE_PLAYING STATE_PAUSED STATE_QUITTING '
                                  'STATE_NO_WORLD STATE_LOADING_WORLD') + 'uint8 state',
    'msg/SimulatorFeatures': _codes(
        0, 'SPAWNING DELETING NAMED_POSES POSE_BOUNDS ENTITY_TAGS ENTITY_BOUNDS ENTITY_BOUNDS_BOX '
        'ENTITY_BOUNDS_CONVEX ENTITY_CATEGORIES SPAWNING_RESOURCE_STRING ENTITY_STATE_GETTING '
        'ENTITY_STATE_SETTING ENTITY_INFO_GETTING ENTITY_INFO_SETTING SPAWNABLES')
    + _codes(20, 'SIMULATION_RESET SIMULATION_RESET_TIME SIMULATION_RESET_STATE '
             'SIMULATION_RESET_SPAWNED SIMULATION_STATE_GETTING SIMULATION_STATE_SETTING '
             'SIMULATION_STATE_PAUSE')
    + _codes(31, 'STEP_SIMULATION_SINGLE STEP_SIMULATION_MULTIPLE STEP_SIMULATION_ACTION')
    + _codes(40, 'WORLD_LOADING WORLD_RESOURCE_STRING WORLD_TAGS WORLD_UNLOADING '
             'WORLD_INFO_GETTING AVAILABLE_WORLDS') + _codes(50, 'SPAWNING_ENTITIES')
    + 'uint16[] features; string[] spawn_formats; string custom_info',
    'msg/SpawnEntity': _SPAWN.format('Resource entity_resource;'),
    'msg/SpawnResult': _SPAWNED,
    'msg/Spawnable': 'string uri; string description; Bounds spawn_bounds',
    'msg/TagsFilter': _codes(0, 'FILTER_MODE_ANY FILTER_MODE_ALL')
    + 'string[] tags; uint8 filter_mode',
    'msg/WorldResource': f'string name; Resource world_resource; {_ABOUT}',
    'srv/DeleteEntity': f'string entity; ---; {_RESULT}',
    'srv/GetAvailableWorlds': 'string[] additional_sources; TagsFilter filter; bool offline_only;'
    f'bool continue_on_error; ---; {_codes(101, "DEFAULT_SOURCES_FAILED")} {_RESULT}'
    'WorldResource[] worlds',
    'srv/GetCurrentWorld': f'---; {_NO_WORLD} {_RESULT} WorldResource world',
    'srv/GetEntities': f'EntityFilters filters; ---; {_RESULT} string[] entities',
    'srv/GetEntitiesStates': f'EntityFilters filters; ---; {_RESULT} string[] entities;'
                             'EntityState[] states',
    'srv/GetEntityBounds': f'string entity; ---; {_RESULT} Bounds bounds',
    'srv/GetEntityInfo': f'string entity; ---; {_RESULT} EntityInfo info',
    'srv/GetEntityState': f'string entity; ---; {_RESULT} EntityState state',
    'srv/GetNamedPoseBounds': f'string name; ---; {_RESULT} Bounds bounds',
    'srv/GetNamedPoses': f'TagsFilter tags; ---; {_RESULT} NamedPose[] poses',
    'srv/GetSimulationState': f'---; SimulationState state; {_RESULT}',
    'srv/GetSimulatorFeatures': '---; SimulatorFeatures features',
    'srv/GetSpawnables': f'string[] sources; ---; {_RESULT} Spawnable[] spawnables',
    'srv/LoadWorld': f'{_SOURCE} bool fail_on_unsupported_element;'
    'bool ignore_missing_or_unsupported_assets; ---;'
    + _codes(101, f'UNSUPPORTED_FORMAT NO_RESOURCE {_LOADING_ERRORS} UNSUPPORTED_ELEMENTS')
    + f'{_RESULT} WorldResource world',
    'srv/ResetSimulation': _codes(0, 'SCOPE_DEFAULT SCOPE_TIME SCOPE_STATE')
    + _codes(4, 'SCOPE_SPAWNED') + _codes(255, 'SCOPE_ALL') + f'uint8 scope; ---; {_RESULT}',
    'srv/SetEntityInfo': f'string entity; EntityInfo info; ---; {_RESULT}',
    'srv/SetEntityState': 'string entity; EntityState state; ---;'
    + _codes(101, 'INVALID_POSE') + _RESULT,
    'srv/SetSimulationState': 'SimulationState state; ---;'
    + _codes(101, 'ALREADY_IN_TARGET_STATE STATE_TRANSITION_ERROR INCORRECT_TRANSITION') + _RESULT,
    'srv/SpawnEntities': 'SpawnEntity[] spawn_requests; ---;'
    + _codes(150, 'ENTITIES_SPAWN_FAILED') + f'{_RESULT} SpawnResult[] results',
    'srv/SpawnEntity': f'{_SPAWN.format(_SOURCE)} ---; {_SPAWNED}',
    'srv/StepSimulation': f'uint64 steps 1; ---; {_RESULT}',
    'srv/UnloadWorld': f'---; {_NO_WORLD} {_RESULT}',
    'action/SimulateSteps': f'uint64 steps; ---; {_RESULT} ---; uint64 completed_steps;'
                            'uint64 remaining_steps',
}

INTERFACES = {
    'tf2_msgs': {'msg/TFMessage': 'geometry_msgs/TransformStamped[] transforms'},
    'actuator_msgs': {'msg/Actuators': 'std_msgs/Header header; float64[] position;'
                                       'float64[] velocity; float64[] normalized'},
    'simulation_interfaces': _SIMULATION,
}
