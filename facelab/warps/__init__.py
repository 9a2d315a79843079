"""Moving a picture's pixels as its points move."""
