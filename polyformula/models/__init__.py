"""What a model can do, the models that do it, and the verbs that they share."""
