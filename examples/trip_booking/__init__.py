"""A flight, a hotel and a car, booked over HTTP: all three or none. The saga is in `trip.py`."""
