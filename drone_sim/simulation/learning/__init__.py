"""What a learner's environment needs of a batch."""
