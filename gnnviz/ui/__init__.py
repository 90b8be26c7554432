"""The Streamlit side: the shell, the session's state, forms, and one module for each panel. It never imports torch."""
