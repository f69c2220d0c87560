-- The version of the plugin, which a test compares with pyproject.toml.
return "0.3.0"
