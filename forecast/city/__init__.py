"""One target's whole forecast, put together from the answers of the other folders."""
