import java.awt.KeyboardFocusManager;
import javax.swing.*;

/** A window that takes no keys, so that Escape does not close its menu. */
public class NoKeys {
    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> {
            JFrame window = new JFrame("No keys");
            JMenu menu = new JMenu("File");
            menu.add("Rename").addActionListener(event -> window.setTitle("Renamed"));
            window.setJMenuBar(new JMenuBar());
            window.getJMenuBar().add(menu);
            KeyboardFocusManager.getCurrentKeyboardFocusManager().addKeyEventDispatcher(key -> true);
            window.setSize(300, 200);
            window.setVisible(true);
        });
    }
}
