"""The extension in a real VS Code: code-server on the loopback address, in Chromium."""
