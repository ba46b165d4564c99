from drone_sim.simulation.wind_tunnel import WindTunnel

__all__ = ['WindTunnel']
