"""The tree of labels and topics."""
