"""The trial: a careful port is run, confined, to find its gaps and the plain forms that hold."""
