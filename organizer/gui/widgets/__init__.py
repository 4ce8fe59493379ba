"""Colors, icons and basic widgets."""
