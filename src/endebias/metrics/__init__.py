"""Any model's scores by group: on the labels as given, or true ones from a checked sample."""
