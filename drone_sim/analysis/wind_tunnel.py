from drone_sim.simulation.wind_tunnel import WindTunnel, set_servos

__all__ = ['WindTunnel', 'set_servos']
