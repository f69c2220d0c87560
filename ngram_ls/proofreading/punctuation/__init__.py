"""The rules of punctuation mechanics, which read the spacing that tokens omit."""
