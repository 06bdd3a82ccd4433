"""What a tagger is, and the steps that taggers are made of."""
