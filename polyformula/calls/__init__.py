"""The one door to every R function: matching, converting and checking its arguments."""
