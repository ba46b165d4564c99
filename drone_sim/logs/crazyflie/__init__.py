"""The logs of a Crazyflie's SD card deck."""
