"""Why lockstep stands still."""

from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.simulator.entities import Entities
from drone_sim.ros.simulator.vehicle.entity import Entity
from drone_sim.simulation.coupling.schedule import Schedule
from drone_sim.vehicle.xml.remarks import listing

_TIMER = 'If it runs on a timer, set command_rate to the rate of that.'


def explain_stall(node: BaseNode, schedule: Schedule, entities: Entities) -> tuple[str, str]:
    """Return what is awaited, and the likely cause with its remedy."""
    awaited = entities.awaited
    if not awaited:
        return 'a vehicle', 'Spawn one.'
    names = listing([entity.name for entity in awaited])
    return f'a command for {names}', _cause(node, schedule, awaited[0])


def _cause(node: BaseNode, schedule: Schedule, entity: Entity) -> str:
    queue, senders = entity.commands.queue, []
    for subscription in entity.commands.subscriptions:
        topic, wanted = subscription.topic_name, subscription.msg_type.__name__
        for publisher in node.get_publishers_info_by_topic(topic):
            if publisher.topic_type.rpartition('/')[2] != wanted:
                return (f'{publisher.node_name} publishes {publisher.topic_type} on {topic}, '
                        f'which takes {wanted}; change the type, or the topic.')
            senders.append(publisher.node_name)
    if not senders:
        topics = ', '.join(topic.topic_name for topic in entity.commands.subscriptions)
        return f'Nothing publishes on {topics}; start a controller, or remap its topic.'
    sender = senders[0]
    if 'UNKNOWN' in sender:
        return 'A controller has only just started.'
    if schedule.has_timer:
        clocks = node.get_subscriptions_info_by_topic(node.resolve_topic_name('/clock'))
        if sender not in [subscriber.node_name for subscriber in clocks]:
            return f'{sender} sends none, and does not read /clock; set its use_sim_time to true.'
        return (f'{sender} has sent none that could be used. Unless it is only slow, check that '
                f'its timer runs at {node.parameters["command_rate"]:g} Hz, and that it sends a '
                'command each time. The service step goes on without one.')
    if queue.ignored_stamp_ns is not None:
        return (f'It has to be stamped {schedule.state_stamp_ns / 1e9:.9f}, and the node got one '
                f'stamped {queue.ignored_stamp_ns / 1e9:.9f}; copy the stamp from '
                f'{entity.entry.topic("odom")}. To copy it from the IMU, set publish_rate to '
                f'imu.rate. {_TIMER}')
    return (f'{sender} has sent none that could be used. Unless it is only slow, let it answer '
            f'each message on {entity.entry.topic("odom")}. {_TIMER}')
