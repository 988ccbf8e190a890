"""Recognises an extract whose rows are not patients followed from the moment of prediction."""
