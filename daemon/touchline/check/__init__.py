"""Taking one bot through the protocol, and telling its author what to mend."""
