"""Pure: from what two releases executed and computed, to what tells them apart."""
