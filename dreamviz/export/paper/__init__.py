"""The matplotlib renderer behind `dreamviz.export.figure`: each part of a scene, laid out on a page."""
