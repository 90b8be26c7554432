"""The app as a host of boards: it draws them with Streamlit, and remembers their options."""
