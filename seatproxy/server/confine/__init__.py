"""What keeps an app apart from the person: the sandbox, Flatpak, and the guards of their profiles."""
