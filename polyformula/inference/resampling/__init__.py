"""Drawing again, on R's stream: the bootstrap, and new responses from a fit."""
