"""The understandability study: can a chat model answer questions about a picture from its SVG code?"""
