"""Turns what users type, pass or save into plain checked values."""
