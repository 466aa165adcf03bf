"""The rows of Hyprland's table, each with its tests. Few are repeated: an app is slow to start there."""

_BEHAVIOUR = "tests/toolkits/behaviour/test_"
_HANDS = "tests/desktop/test_two_pairs_of_hands.py"
_THEIR_INPUT = "tests/desktop/test_the_persons_input.py"
_HIDDEN = "tests/desktop/test_hidden_and_scaled_windows.py"
_GUARDED = "tests/fronts/cli/test_guarded.py::TestOnADesktop"
_WIDGETS = "tests/toolkits/widgets/test_toolkits.py"
_WINDOWS = "tests/desktop/hyprland/test_windows.py"
_OFFERED = "tests/desktop/hyprland/test_what_an_app_is_offered.py"
_TOOLKITS = "gtk3", "gtk4", "qt6", "tk"


def _each(place: str, test: str, *parameters: str) -> list[str]:
    return [f"{place}::test_{test}[{each}]" for each in parameters] or [f"{place}::test_{test}"]


CLAIMS = {
    "A click lands on its pixel, in GTK 3, GTK 4, Qt 6, Tk and xterm": [
        *_each(f"{_BEHAVIOUR}pointer.py", "a_click_lands_on_the_pixel_it_names", *_TOOLKITS, "xterm"),
    ],
    "Any Unicode text arrives, in the same five": [
        *_each(f"{_BEHAVIOUR}keyboard.py", "any_text_arrives_exactly", *_TOOLKITS, "xterm"),
    ],
    "Submenus and dialogs take clicks": [
        *_each(f"{_BEHAVIOUR}menus.py", "a_submenu_takes_a_click", *_TOOLKITS),
        *_each(f"{_BEHAVIOUR}menus.py", "a_modal_dialog_is_centred_and_takes_a_click", "gtk3", "qt6", "tk"),
    ],
    "Drag-and-drop completes": [
        *_each(f"{_BEHAVIOUR}clipboard_and_drag.py", "a_drag_completes_drag_and_drop", *_TOOLKITS),
    ],
    "The tree is read, and locators fill in a form": [
        *_each(_WIDGETS, "the_tree_gives_roles_names_states_refs_and_bounds", "qt6"),
        *_each(_WIDGETS, "a_form_is_filled_and_saved", "qt6"),
    ],
    "`act` runs once, and refuses after the person's input, a new size or a new scale": [
        *_each(_GUARDED, "the_commands_observe_and_act_once"),
        *_each(_GUARDED, "the_persons_use_refuses", "click 1-release", "click 5-scroll", "key F9-key_up"),
        *_each(_GUARDED, "their_pointer_passing_over_does_not_refuse"),
        *_each(_GUARDED, "a_new_size_refuses"),
        *_each(_GUARDED, "a_new_scale_refuses"),
    ],
    "The person keeps pointer, focus and clipboard": [
        *_each(_HANDS, "the_agent_leaves_their_pointer_focus_and_typing_alone", "qt6-x11"),
        *_each(_HANDS, "each_hand_has_its_own_clipboard", "gtk3"),
        *_each(_HANDS, "the_agent_cannot_lock_the_pointer_or_raise_the_window"),
    ],
    "The person's mouse, keys, menus and drags work in the app": [
        *_each(_THEIR_INPUT, "their_mouse_keyboard_menus_and_drags_work", "gtk3"),
    ],
    "A window on a hidden or special workspace keeps drawing": [
        *_each(_HIDDEN, "a_hidden_window_keeps_drawing_for_the_agent", "qt6", "tk"),
    ],
    "Both hands hit a 10-pixel target at scale 1.5": [
        *_each(_WINDOWS, "both_hands_hit_a_small_target_at_a_fractional_scale", "qt6"),
    ],
    "GNOME Calculator takes the focus without the window rule, and leaves it with it": [
        *_each(_WINDOWS, "the_manuals_rule_keeps_a_new_window_from_taking_the_focus"),
    ],
    "Fullscreen works, and a size that cannot be had is refused": [
        *_each(_WINDOWS, "fullscreen_works_and_other_sizes_are_refused_with_nothing_changed", "tk"),
    ],
    "Hyprland offers GPU buffers and the seat does not. EGL and GLX apps are captured exactly": [
        *_each(_OFFERED, "an_app_is_offered_only_the_buffers_that_can_be_read"),
        *_each(_OFFERED, "an_opengl_app_is_captured_as_hyprland_shows_it", "egltri_wayland", "glxdemo"),
    ],
    "Every global is reviewed, and `hyprctl` in a seat finds no Hyprland": [
        *_each(_OFFERED, "every_global_has_been_reviewed"),
        *_each(_OFFERED, "nothing_in_the_apps_environment_leads_to_hyprlands_sockets"),
    ],
    "`doctor --self-test` passes": _each(_WINDOWS, "the_self_test_passes"),
}
TESTS = [test for tests in CLAIMS.values() for test in tests]
