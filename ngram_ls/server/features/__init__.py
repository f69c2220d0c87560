"""One module per feature. Each has `HANDLERS`, by method, and the `CAPABILITIES` that advertise them."""
