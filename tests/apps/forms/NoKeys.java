import java.awt.KeyboardFocusManager;
import javax.swing.*;

/** A window that takes no keys, so that Escape closes neither its menu nor its list. A button is under the menu. */
public class NoKeys {
    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> {
            JFrame window = new JFrame("No keys");
            JMenu menu = new JMenu("File");
            menu.add("Rename").addActionListener(event -> window.setTitle("Renamed"));
            window.setJMenuBar(new JMenuBar());
            window.getJMenuBar().add(menu);
            KeyboardFocusManager.getCurrentKeyboardFocusManager().addKeyEventDispatcher(key -> true);
            JButton covered = new JButton();
            covered.setBounds(0, 5, 45, 15);
            JComboBox<String> box = new JComboBox<>(new String[] {"Pear", "Plum"});
            box.setBounds(150, 5, 100, 25);
            window.setLayout(null);
            window.add(covered);
            window.add(box);
            window.setSize(300, 200);
            window.setVisible(true);
        });
    }
}
