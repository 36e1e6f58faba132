"""A shop that reserves stock, waits for the payment webhook and ships. The saga is in `order.py`."""
